// Package compile turns a resolved BPEL process into a net, by plugging the
// patterns of its constructs together. Beside the net it gives the table of
// inscriptions, by which the same net can be run with data.
package compile

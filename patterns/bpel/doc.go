// Package bpel has the patterns of WS-BPEL 2.0 and BPEL4WS 1.1, one file a
// construct. Each keeps the fragment contract of package patterns.
package bpel

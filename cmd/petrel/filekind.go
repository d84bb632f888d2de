package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

// A fileKind says what a file holds, in words that fit a message.
type fileKind string

const (
	modelKind    fileKind = "a model"
	netKind      fileKind = "a net"
	formulasKind fileKind = "formulas"
	suiteKind    fileKind = "a suite"
	engineKind   fileKind = "an engine file"
	resultsKind  fileKind = "an engine's results"
	baselineKind fileKind = "a baseline"
	reportKind   fileKind = "a report"
	otherKind    fileKind = "something else"
)

// What gives a kind away: the extension, XML's root, or a key at the top of JSON or YAML.
var (
	kindOfExtension = map[string]fileKind{
		".wsdl": modelKind, ".xsd": modelKind, ".xsl": modelKind, ".xslt": modelKind, ".dmn": modelKind, ".formulas": formulasKind,
	}
	kindOfRoot = map[string]fileKind{
		"definitions": modelKind, "schema": modelKind, "stylesheet": modelKind, "transform": modelKind,
		"property-set": formulasKind, "pebl": suiteKind, "testsuites": reportKind, "html": reportKind, "svg": reportKind,
	}
	kindOfKey = map[string]fileKind{
		"tests": suiteKind, "adapter": engineKind, "run": resultsKind, "findings": baselineKind, "results": reportKind, "runs": reportKind,
	}
	yamlKey = regexp.MustCompile(`(?m)^["']?(tests|adapter)["']? *:`)
)

// kindOf recognises the files that Petrel reads or writes, even damaged ones.
func kindOf(file string) fileKind {
	switch translate.Guess(file) {
	case petri.BPEL, petri.BPMN:
		return modelKind
	case petri.LoLA, petri.PNML:
		return netKind
	}
	data, _ := input.ReadFile(nil, file)
	text := bytes.TrimSpace(input.Text(data))
	var content fileKind
	if bytes.HasPrefix(text, []byte("<")) {
		content = kindOfRoot[xmltree.RootName(data).Local]
	} else if bytes.HasPrefix(text, []byte("{")) {
		content = kindOfObject(text)
	} else if key := yamlKey.FindSubmatch(text); key != nil {
		content = kindOfKey[string(key[1])]
	}
	return cmp.Or(content, kindOfExtension[strings.ToLower(filepath.Ext(file))], otherKind)
}

func kindOfObject(text []byte) fileKind {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, err := decoder.Token(); err == nil; err = decoder.Decode(new(json.RawMessage)) {
		token, _ := decoder.Token()
		if key, _ := token.(string); kindOfKey[key] != "" {
			return kindOfKey[key]
		}
	}
	return ""
}

//go:build latecc

package main

import (
	"cmd/compile/internal/base"
	"cmd/compile/internal/dump"
	"cmd/compile/internal/logopt"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// dumpNotesAtExit prints the optimiser's log. That goes only to files, which the go command would not cache.
func dumpNotesAtExit() error {
	folder, err := filepath.Abs(base.Flag.LowerO + ".notes")
	if err != nil {
		return err
	}
	logopt.LogJsonOption("0," + folder)
	base.AtExit(func() {
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error { // a failed compilation has none
			if err == nil && !entry.IsDir() {
				err = dumpNotesOf(filepath.Join(folder, name))
			}
			return err
		})
	})
	return nil
}

func dumpNotesOf(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	var header logopt.VersionHeader
	log := json.NewDecoder(file)
	for err = log.Decode(&header); err == nil && log.More(); {
		var d logopt.Diagnostic
		err = log.Decode(&d)
		if note := noteOf(header.File, &d); note != nil {
			printRecord(dump.Record{Note: note})
		}
	}
	return errors.Join(err, file.Close())
}

// noteOf returns nil for what no reader needs.
func noteOf(file string, d *logopt.Diagnostic) *dump.Note {
	note := &dump.Note{Kind: dump.NoteKind(d.Code), Text: d.Message, At: []dump.Place{{File: file, Line: int(d.Range.Start.Line)}}}
	if note.Kind == "escapes" {
		note.Kind = dump.Escapes
	}
	if note.Text == "" || !slices.Contains([]dump.NoteKind{dump.Escapes, dump.Copies, dump.CanInline, dump.CannotInline, dump.CannotInlineCall}, note.Kind) {
		return nil
	}
	// Each place is followed by those that are inlined there.
	inNote, inStep := true, false
	for _, related := range d.RelatedInformation {
		path, _ := url.PathUnescape(strings.TrimPrefix(string(related.Location.URI), "file://"))
		at := dump.Place{File: path, Line: int(related.Location.Range.Start.Line)}
		text, isStep := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(related.Message, "escflow:")), "from ")
		switch open := strings.LastIndex(text, " ("); {
		case related.Message != "inlineLoc":
			if inNote, inStep = false, isStep && open >= 0; inStep {
				note.Flow = append(note.Flow, dump.Step{Place: at, Expression: text[:open], How: strings.TrimSuffix(text[open+2:], ")")})
			}
		case inNote:
			note.At = append(note.At, at)
		case inStep:
			note.Flow[len(note.Flow)-1].Place = at
		}
	}
	return note
}

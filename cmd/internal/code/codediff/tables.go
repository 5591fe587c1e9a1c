package codediff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"path"
	"strings"
)

// The standard library's debug/gosym reads neither frame sizes nor inlining, so
// this file reads the runtime's tables itself.

const (
	tablesMagic = 0xfffffff1
	// The indexes of the inlining tables among a function's PCDATA and FUNCDATA.
	inlineIndexTable, inlineTreeData = 2, 3
	inlinedCallSize                  = 16
)

// tablesHeader is the runtime's pcHeader.
type tablesHeader struct {
	Magic                                   uint32
	_                                       [2]byte
	Quantum, PointerSize                    uint8
	Functions, _, _                         uint64
	Names, Units, Files, PCTables, Function uint64
}

// functionRecord is the runtime's _func.
type functionRecord struct {
	Entry, Name, _, _    uint32
	SP, File, Line       uint32
	PCDataCount, Unit, _ uint32
	Kind, Flags, _       uint8
	FuncDataCount        uint8
}

type tables struct {
	tablesHeader
	data []byte
}

// A function is one entry of the runtime's table.
type function struct {
	image  *image
	tables *tables
	record functionRecord
	name   string
	// key tells it from others of its name, such as its ABI wrapper.
	key        string
	entry, end uint64
	// inlineIndex is a PC table, and inlineTree the address of what it indexes.
	inlineIndex uint32
	inlineTree  uint64
}

func (im *image) readFunctions() error {
	t := &tables{data: im.bytes(im.markers["runtime.pclntab"], math.MaxUint64)}
	if _, err := binary.Decode(t.data, binary.LittleEndian, &t.tablesHeader); err != nil || t.Magic != tablesMagic || t.PointerSize != 8 {
		return errors.New("it has no Go function table that latecc knows")
	}
	seen := map[string]int{}
	for i := range t.Functions {
		f := &function{image: im, tables: t}
		at := t.Function + uint64(t.uint32(t.Function+8*i+4))
		size, err := binary.Decode(t.from(at), binary.LittleEndian, &f.record)
		if err != nil {
			return fmt.Errorf("its function table is damaged: %w", err)
		}
		f.entry = im.markers["runtime.text"] + uint64(f.record.Entry)
		symbol := im.symbolAt(f.entry)
		if symbol == nil || symbol.Value != f.entry || f.record.SP == 0 {
			continue // a marker, or C
		}
		f.name, f.end = t.text(t.Names+uint64(f.record.Name)), f.entry+symbol.Size
		seen[symbol.Name]++
		f.key = fmt.Sprint(symbol.Name, " ", seen[symbol.Name])
		if pcData := at + uint64(size); f.record.PCDataCount > inlineIndexTable && f.record.FuncDataCount > inlineTreeData {
			f.inlineIndex = t.uint32(pcData + 4*inlineIndexTable)
			f.inlineTree = im.markers["go:func.*"] + uint64(t.uint32(pcData+4*uint64(f.record.PCDataCount+inlineTreeData)))
		}
		if f.name == "runtime.main" {
			im.runtimeFolder = path.Dir(f.file())
		}
		im.functions = append(im.functions, f)
	}
	if im.runtimeFolder == "" {
		return errors.New("its function table lacks runtime.main")
	}
	return nil
}

func (t *tables) from(offset uint64) []byte { return t.data[min(offset, uint64(len(t.data))):] }

func (t *tables) uint32(offset uint64) uint32 {
	if b := t.from(offset); len(b) >= 4 {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

func (t *tables) text(offset uint64) string {
	text, _, _ := bytes.Cut(t.from(offset), []byte{0})
	return string(text)
}

// values yields each value of a PC table, after the offset from the entry at which it ends.
func (t *tables) values(table uint32) iter.Seq2[uint64, int64] {
	return func(yield func(uint64, int64) bool) {
		data, end, value := t.from(t.PCTables+uint64(table)), uint64(0), int64(-1)
		for first := true; table != 0; first = false {
			change, n := binary.Varint(data)
			if n <= 0 || change == 0 && !first {
				return
			}
			length, m := binary.Uvarint(data[n:])
			if end, value = end+length*uint64(t.Quantum), value+change; m <= 0 || !yield(end, value) {
				return
			}
			data = data[n+m:]
		}
	}
}

func (t *tables) valueAt(table uint32, offset uint64) int64 {
	for end, value := range t.values(table) {
		if offset < end {
			return value
		}
	}
	return -1
}

func (f *function) holds(address uint64) bool { return f.entry <= address && address < f.end }

func (f *function) file() string {
	t := f.tables
	index := uint64(f.record.Unit) + uint64(t.valueAt(f.record.File, 0))
	return t.text(t.Files + uint64(t.uint32(t.Units+4*index)))
}

// inRuntime goes by the source too, as the runtime defines functions under other packages' names.
func (f *function) inRuntime() bool {
	// Instances for the runtime's types are named after those types' fields.
	if pkg, arguments, _ := strings.Cut(f.name, "["); strings.HasPrefix(pkg, "internal/runtime/") && strings.Contains(arguments, "runtime.") {
		return true
	}
	return strings.HasPrefix(strings.TrimPrefix(f.name, "type:.eq."), "runtime.") || path.Dir(f.file()) == f.image.runtimeFolder
}

func (f *function) frameSize() (size int64) {
	for _, depth := range f.tables.values(f.record.SP) {
		size = max(size, depth)
	}
	return size
}

// inlinedSites names each inlined call by its callee and line, and those of the calls around it.
func (f *function) inlinedSites() (sites []string) {
	t := f.tables
	named := map[int64]string{-1: ""}
	var name func(index int64) string
	name = func(index int64) string {
		if site, ok := named[index]; ok {
			return site
		}
		named[index] = "" // a damaged tree may have a cycle
		call := f.image.bytes(f.inlineTree+uint64(index)*inlinedCallSize, inlinedCallSize)
		if len(call) == inlinedCallSize {
			callee, at := uint64(binary.LittleEndian.Uint32(call[4:])), uint64(binary.LittleEndian.Uint32(call[8:]))
			named[index] = fmt.Sprint(name(t.valueAt(f.inlineIndex, at)), " ", t.valueAt(f.record.Line, at), ":", t.text(t.Names+callee))
			sites = append(sites, named[index])
		}
		return named[index]
	}
	for _, index := range t.values(f.inlineIndex) {
		name(index)
	}
	return sites
}

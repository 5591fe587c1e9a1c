package codediff

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// An image is an executable as the loader would lay it out.
type image struct {
	file               *elf.File
	content            []byte
	arch               architecture
	fileSize, textSize int64
	// symbols have a size and are in order of address. markers are all, by name.
	symbols   []elf.Symbol
	markers   map[string]uint64
	functions []*function
	// runtimeFolder holds the source of package runtime.
	runtimeFolder string
}

func load(path string) (*image, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return nil, fmt.Errorf("it is not a Linux executable: %w", err)
	}
	im := &image{file: file, content: content, arch: architectures[file.Machine], fileSize: int64(len(content)), markers: map[string]uint64{}}
	if im.arch == nil {
		return nil, fmt.Errorf("latecc cannot disassemble %v", file.Machine)
	}
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		return nil, ErrStripped
	} else if err != nil {
		return nil, err
	}
	for _, s := range symbols {
		if im.markers[s.Name] = s.Value; s.Size > 0 && s.Section != elf.SHN_UNDEF && elf.ST_TYPE(s.Info) != elf.STT_TLS {
			im.symbols = append(im.symbols, s)
		}
	}
	slices.SortStableFunc(im.symbols, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			im.textSize += int64(section.Size)
		}
	}
	return im, im.readFunctions()
}

func (im *image) section(address uint64) *elf.Section {
	for _, s := range im.file.Sections {
		if s.Flags&elf.SHF_ALLOC != 0 && s.Flags&elf.SHF_TLS == 0 && address-s.Addr < s.Size {
			return s
		}
	}
	return nil
}

// bytes returns at most size bytes from address, as far as the file has them.
func (im *image) bytes(address, size uint64) []byte {
	s := im.section(address)
	if s == nil || s.Type == elf.SHT_NOBITS || s.Offset+s.Size > uint64(len(im.content)) {
		return nil
	}
	rest := im.content[s.Offset+address-s.Addr : s.Offset+s.Size]
	return rest[:min(size, uint64(len(rest)))]
}

// word is 0 outside the file.
func (im *image) word(address uint64) uint64 {
	if b := im.bytes(address, 8); len(b) == 8 {
		return im.file.ByteOrder.Uint64(b)
	}
	return 0
}

func (im *image) symbolAt(address uint64) *elf.Symbol {
	i, found := slices.BinarySearchFunc(im.symbols, address, func(s elf.Symbol, address uint64) int { return cmp.Compare(s.Value, address) })
	if !found {
		i--
	}
	if i < 0 || address-im.symbols[i].Value >= im.symbols[i].Size {
		return nil
	}
	return &im.symbols[i]
}

// anonymousData stands for what the linker lists under no name of its own.
const anonymousData = "data"

// describe names an address in a way that does not depend on the layout.
func (im *image) describe(address uint64) string {
	s := im.symbolAt(address)
	switch {
	case s == nil || s.Name == "go:func.*" || strings.HasSuffix(s.Name, ":*"):
		return anonymousData
	case address == s.Value:
		return s.Name
	}
	return fmt.Sprintf("%s+%d", s.Name, address-s.Value)
}

const pointerTo = "a pointer to "

// describeData tells nameless data by its content: a type by its hash, a jump table
// by its places, a pointer by its target, and the rest, whose length is unknown,
// by its first byte.
func (f *function) describeData(address uint64, place func(pc uint64) string) string {
	im := f.image
	section := im.section(address)
	if section == nil {
		return "an address outside the binary"
	}
	first := im.word(address)
	switch {
	case im.holdsType(address):
		const hashOffset = 16
		return fmt.Sprintf("type %x", im.bytes(address+hashOffset, 4))
	case f.holds(first):
		var places []string
		for ; f.holds(im.word(address)); address += 8 {
			places = append(places, place(im.word(address)))
		}
		return "a table of " + strings.Join(places, " ")
	case im.section(first) != nil && !im.holdsString(address):
		return pointerTo + im.describe(first)
	}
	return fmt.Sprintf("%s data %q", section.Name, im.bytes(address, 1))
}

func (im *image) holdsType(address uint64) bool   { return im.inRange("type:*", address) }
func (im *image) holdsString(address uint64) bool { return im.inRange("go:string.*", address) }

// inRange reports whether address is in the range of read-only data that the marker starts.
func (im *image) inRange(marker string, address uint64) bool {
	start := im.markers[marker]
	if address < start || im.section(address) != im.section(start) {
		return false
	}
	for _, other := range []string{"go:string.*", "go:funcdesc", "go:funcrel.*", "runtime.gcbits.*", "runtime.etypes"} {
		if next := im.markers[other]; start < next && next <= address {
			return false
		}
	}
	return true
}

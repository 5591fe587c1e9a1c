package codediff

import "strings"

// Each block counter is a list of forms, or of how they start where a counter's offset follows.
var (
	x86Counters = [][]string{
		{"\x65\x48\xff\x04\x25"}, // INCQ counter(GS)
		{
			"\x48\x89\x4c\x24\xf0", // MOVQ CX, -16(SP)
			"\x65\x48\x8b\x0c\x25", // MOVQ counter(GS), CX
			"\x48\x8d\x49\x01",     // LEAQ 1(CX), CX
			"\x65\x48\x89\x0c\x25", // MOVQ CX, counter(GS)
			"\x48\x8b\x4c\x24\xf0", // MOVQ -16(SP), CX
		},
		{
			"\x48\x89\x54\x24\xf8",         // MOVQ DX, -8(SP)
			"\x49\x8b\x96\xc8\x01\x00\x00", // MOVQ 456(R14), DX
			"\x48\x89\x4c\x24\xf0",         // MOVQ CX, -16(SP)
			"\x48\x8b\x8a",                 // MOVQ counter(DX), CX
			"\x48\x8d\x49\x01",             // LEAQ 1(CX), CX
			"\x48\x89\x8a",                 // MOVQ CX, counter(DX)
			"\x48\x8b\x4c\x24\xf0",         // MOVQ -16(SP), CX
			"\x48\x8b\x54\x24\xf8",         // MOVQ -8(SP), DX
		},
	}
	arm64Counters = [][]string{{
		"9000001b", // ADRP counter, R27
		"9100037b", // ADD counter, R27
		"f940e792", // MOVD 456(R28), R18
		"8b1b0252", // ADD R27, R18
		"f940025b", // MOVD (R18), R27
		"9100077b", // ADD $1, R27
		"f900025b", // MOVD R27, (R18)
	}}
)

func (x86) counters() [][]string   { return x86Counters }
func (arm64) counters() [][]string { return arm64Counters }

// markCounters marks whole block counters as ignored, and returns their number.
func markCounters(arch architecture, body []instruction) (found int) {
	for i := range body {
		for _, forms := range arch.counters() {
			c, whole := cursor{body: body, next: i}, !body[i].ignored
			for j := 0; j < len(forms) && whole; j++ {
				whole = strings.HasPrefix(c.take().form, forms[j])
			}
			if !whole {
				continue
			}
			for _, in := range c.read {
				in.ignored = true
			}
			found++
		}
	}
	return found
}

package codediff

import "testing"

func TestAConstantThatLooksLikeAnAddress(t *testing.T) {
	load := func(target string, word uint64) []instruction {
		return []instruction{{form: "load", target: target, word: word}}
	}
	for name, c := range map[string]struct {
		plain, probed []instruction
		same          bool
	}{
		"within an array that has moved": {load(pointerTo+"array+8", 60e6), load(pointerTo+"array+72", 60e6), true},
		"within one binary only":         {load(`.rodata data "<"`, 60), load(pointerTo+"array+8", 60+1<<24), true},
		"another byte":                   {load(`.rodata data "<"`, 60), load(pointerTo+"array+8", 61+1<<24), false},
		"another constant":               {load(pointerTo+"array+8", 60e6), load(pointerTo+"array+72", 61e6), false},
		"two types of one size":          {load("type 01", 24), load("type 02", 24), false},
	} {
		if difference := firstDifference(c.plain, c.probed); (difference == "") != c.same {
			t.Errorf("%s: the difference is %q", name, difference)
		}
	}
}

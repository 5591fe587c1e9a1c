package layout

import "testing"

func TestChunksTileTheRing(t *testing.T) {
	var chunk, first, size uint32 = 0, 0, FirstChunk
	for slot := range uint32(20 * LastChunk) {
		if slot == first+size {
			chunk, first, size = chunk+1, slot, min(slot, LastChunk)
		}
		if c, f, s := ChunkOf(slot); c != chunk || f != first || s != size {
			t.Fatalf("slot %d is in chunk %d, of %d from %d; want %d, of %d from %d", slot, c, s, f, chunk, size, first)
		}
	}
}

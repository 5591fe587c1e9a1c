package page

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// screenshot saves the window in $LATECC_SCREENSHOTS, if that names a folder.
func (b *tab) screenshot(name string) {
	folder := os.Getenv("LATECC_SCREENSHOTS")
	if folder == "" {
		return
	}
	b.drawn()
	encoded, err := b.window.screenshot()
	check(b.t, err)
	picture, err := png.Decode(bytes.NewReader(encoded))
	check(b.t, err)
	var small bytes.Buffer
	check(b.t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&small, paletted(picture)))
	check(b.t, os.WriteFile(filepath.Join(folder, name+".png"), small.Bytes(), 0o666))
}

// paletted keeps the commonest colours, so that the picture in the docs is small.
func paletted(picture image.Image) image.Image {
	uses, bounds := map[color.Color]int{}, picture.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			uses[picture.At(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(uses), func(a, b color.Color) int { return cmp.Compare(uses[b], uses[a]) })
	// Without its near twins, a common colour leaves room for the legend's rare ones.
	seen := map[[3]uint32]bool{}
	colours = slices.DeleteFunc(colours, func(c color.Color) bool {
		r, g, b, _ := c.RGBA()
		key := [3]uint32{r >> 12, g >> 12, b >> 12}
		twin := seen[key]
		seen[key] = true
		return twin && uses[c] < bounds.Dx()*bounds.Dy()/1000
	})
	result := image.NewPaletted(bounds, colours[:min(len(colours), 256)])
	draw.Draw(result, bounds, picture, image.Point{}, draw.Src)
	return result
}

package main

// escapes keeps the suite's recurrence, which uses the new real part for the
// imaginary one.
func escapes(cr, ci float64) bool {
	var zi, realSquared, imagSquared float64
	for range 50 {
		zr := realSquared - imagSquared + cr
		zi = float64(2*zr*zi) + ci
		realSquared, imagSquared = float64(zr*zr), float64(zi*zi)
		if realSquared+imagSquared > 4 {
			return true
		}
	}
	return false
}

// mandelbrot returns the XOR of the bytes of a bitmap of the set.
func mandelbrot() int {
	const side = 500
	var checksum byte
	for y := range side {
		for x := range side {
			if escapes(2*float64(x)/side-1.5, 2*float64(y)/side-1) {
				checksum ^= 0x80 >> (x % 8)
			}
		}
	}
	return int(checksum)
}

package display

import "math"

// Sparkline draws values from 0 up in so many characters, which must be no more than they. Each
// shows the greatest of its values, so that no spike is lost. NaN is blank. It also returns the top.
func Sparkline(values []float64, width int) (chart string, most float64) {
	greatest := func(values []float64) float64 {
		most := math.NaN()
		for _, x := range values {
			if x > most || math.IsNaN(most) {
				most = x
			}
		}
		return most
	}
	bars, most := []rune("▁▂▃▄▅▆▇█"), greatest(values)
	for i := range width {
		switch x := greatest(values[i*len(values)/width : (i+1)*len(values)/width]); {
		case math.IsNaN(x):
			chart += " "
		case x <= 0:
			chart += string(bars[0])
		default:
			chart += string(bars[int(math.Round(x/most*float64(len(bars)-1)))])
		}
	}
	return chart, most
}

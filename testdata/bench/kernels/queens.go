package main

const boardSide = 8

type board struct {
	rowTaken                  [boardSide]bool
	risingTaken, fallingTaken [2 * boardSide]bool
	rowOf                     [boardSide]int
}

func (b *board) attacked(row, column int) bool {
	return b.rowTaken[row] || b.risingTaken[column+row] || b.fallingTaken[column-row+boardSide-1]
}

func (b *board) mark(row, column int, taken bool) {
	b.rowTaken[row], b.risingTaken[column+row], b.fallingTaken[column-row+boardSide-1] = taken, taken, taken
}

func (b *board) fillFrom(column int) bool {
	for row := range boardSide {
		if b.attacked(row, column) {
			continue
		}
		b.rowOf[column] = row
		b.mark(row, column, true)
		if column == boardSide-1 || b.fillFrom(column+1) {
			return true
		}
		b.mark(row, column, false)
	}
	return false
}

// queens solves the eight queens problem ten times, and returns the solution
// with a digit for each column's row, counted from 1.
func queens() (solution int) {
	for range 10 {
		var b board
		if !b.fillFrom(0) {
			return 0
		}
		solution = 0
		for _, row := range b.rowOf {
			solution = solution*10 + row + 1
		}
	}
	return solution
}

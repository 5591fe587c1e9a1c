package main

import "fmt"

// A walker calls leaf in a context of its own for each path: each level has
// four call sites, and two bits of the path choose one.
type walker struct{ leaves int }

func contexts(n int) {
	var w walker
	for path := range uint64(n) {
		w.level0(path)
	}
	latecomer()
	fmt.Println("leaves", w.leaves)
	measure("end")
}

// latecomer is first called when the recording is as full as it gets.
//
//go:noinline
func latecomer() {}

//go:noinline
func (w *walker) leaf(uint64) { w.leaves++ }

//go:noinline
func (w *walker) level0(path uint64) {
	switch path % 4 {
	case 0:
		w.level1(path / 4)
	case 1:
		w.level1(path / 4)
	case 2:
		w.level1(path / 4)
	default:
		w.level1(path / 4)
	}
}

//go:noinline
func (w *walker) level1(path uint64) {
	switch path % 4 {
	case 0:
		w.level2(path / 4)
	case 1:
		w.level2(path / 4)
	case 2:
		w.level2(path / 4)
	default:
		w.level2(path / 4)
	}
}

//go:noinline
func (w *walker) level2(path uint64) {
	switch path % 4 {
	case 0:
		w.level3(path / 4)
	case 1:
		w.level3(path / 4)
	case 2:
		w.level3(path / 4)
	default:
		w.level3(path / 4)
	}
}

//go:noinline
func (w *walker) level3(path uint64) {
	switch path % 4 {
	case 0:
		w.level4(path / 4)
	case 1:
		w.level4(path / 4)
	case 2:
		w.level4(path / 4)
	default:
		w.level4(path / 4)
	}
}

//go:noinline
func (w *walker) level4(path uint64) {
	switch path % 4 {
	case 0:
		w.level5(path / 4)
	case 1:
		w.level5(path / 4)
	case 2:
		w.level5(path / 4)
	default:
		w.level5(path / 4)
	}
}

//go:noinline
func (w *walker) level5(path uint64) {
	switch path % 4 {
	case 0:
		w.level6(path / 4)
	case 1:
		w.level6(path / 4)
	case 2:
		w.level6(path / 4)
	default:
		w.level6(path / 4)
	}
}

//go:noinline
func (w *walker) level6(path uint64) {
	switch path % 4 {
	case 0:
		w.level7(path / 4)
	case 1:
		w.level7(path / 4)
	case 2:
		w.level7(path / 4)
	default:
		w.level7(path / 4)
	}
}

//go:noinline
func (w *walker) level7(path uint64) {
	switch path % 4 {
	case 0:
		w.level8(path / 4)
	case 1:
		w.level8(path / 4)
	case 2:
		w.level8(path / 4)
	default:
		w.level8(path / 4)
	}
}

//go:noinline
func (w *walker) level8(path uint64) {
	switch path % 4 {
	case 0:
		w.level9(path / 4)
	case 1:
		w.level9(path / 4)
	case 2:
		w.level9(path / 4)
	default:
		w.level9(path / 4)
	}
}

//go:noinline
func (w *walker) level9(path uint64) {
	switch path % 4 {
	case 0:
		w.leaf(path / 4)
	case 1:
		w.leaf(path / 4)
	case 2:
		w.leaf(path / 4)
	default:
		w.leaf(path / 4)
	}
}

// Remarked has one fault of each kind that report -explain knows, and each of them mended.
//
//	remarked KIND [mended]
//
// A fault's line ends in a comment with its kind. The program prints how often that line did what is remarked on.
package main

import (
	"fmt"
	"os"
)

var sink int

// Each takes a number of rounds.
var kinds = map[string]struct {
	faulty, mended func(int) (times int)
	rounds         int
}{
	"escape":     {escaping, escapingMended, 3_000_000},
	"growth":     {growing, growingMended, 150_000},
	"conversion": {converting, convertingMended, 3_000_000},
	"map":        {lookingUp, lookingUpMended, 15_000_000},
	"bounds":     {indexing, indexingMended, 100_000},
	"inline":     {calling, callingMended, 80_000_000},
	"indirect":   {dispatching, dispatchingMended, 80_000},
	"copy":       {copying, copyingMended, 150_000},
}

func main() {
	kind := kinds[os.Args[1]]
	if len(os.Args) > 2 {
		kind.faulty = kind.mended
	}
	fmt.Println(kind.faulty(kind.rounds))
}

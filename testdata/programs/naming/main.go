// Command naming runs code that is hard to name: its argument says which.
package main

import "os"

var sink uint64

//go:noinline
func spin(steps int) {
	x := sink
	for i := range steps {
		x = x*6364136223846793005 + uint64(i)
	}
	sink = x
}

func main() {
	map[string]func(){
		"closures": closures, "directives": directives, "instances": instances, "labels": labels,
		"tiny": tinyObjects, "threads": shortThreads, "actions": actions, "halves": halves,
	}[os.Args[1]]()
}

package main

func directives() {
	for i := range 400 {
		reduce(i % 2)
	}
}

// reduce is laid out as a parser generator would: its own frame, with the user's actions
// inside. Two of those have the same line in different files.
//
//go:noinline
func reduce(rule int) {
	switch rule {
	case 0:
//line rules.y:2
		spin(100_000)
//line grammar/more.y:2
		spin(200_000)
//line directives.go:21
	case 1:
//line rules.y:3
		spin(300_000)
//line directives.go:25
	}
	spin(50_000) // back in its own file
}

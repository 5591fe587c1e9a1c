// Echo is a server on loopback and its own client, as a target for experiments.
//
//	echo serve FILE    writes its address to FILE, and answers until it is killed
//	echo load FILE N   sends N lines to that address, and checks the answers
package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"strconv"
)

func doubled(line string) string { return line + line }

//go:noinline
func answer(connection net.Conn, line string) { fmt.Fprintln(connection, doubled(line)) }

func serve(file string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	if err := os.WriteFile(file, []byte(listener.Addr().String()), 0o600); err != nil {
		panic(err)
	}
	for {
		connection := must(listener.Accept())
		for lines := bufio.NewScanner(connection); lines.Scan(); {
			answer(connection, lines.Text())
		}
	}
}

func load(file string, requests int) {
	connection := must(net.Dial("tcp", string(must(os.ReadFile(file)))))
	answers := bufio.NewReader(connection)
	for i := range requests {
		fmt.Fprintln(connection, i)
		if got := must(answers.ReadString('\n')); got != fmt.Sprintf("%d%d\n", i, i) {
			panic("a wrong answer: " + got)
		}
	}
	fmt.Println(requests, "answered")
}

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	if os.Args[1] == "serve" {
		serve(os.Args[2])
	} else {
		load(os.Args[2], must(strconv.Atoi(os.Args[3])))
	}
}

module programs

go 1.26.0

require (
	github.com/chzyer/readline v1.5.1 // indirect
	github.com/evanw/esbuild v0.28.2 // indirect
	go.starlark.net v0.0.0-20260908191801-89a6a09411d5 // indirect
	golang.org/x/sys v0.42.0 // indirect
	golang.org/x/term v0.41.0 // indirect
)

tool (
	github.com/evanw/esbuild/cmd/esbuild
	go.starlark.net/cmd/starlark
)

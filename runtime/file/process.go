//go:build latecc

package runtime

import (
	"internal/bytealg"
	"internal/byteorder"
	"internal/stringslite"
	"unsafe"
)

// lateccLineage is this process, then its ancestors. They tie a child to its run
// without a mark in the environment.
var lateccLineage [len(lateccHeader{}.Lineage)]lateccProcessID

func lateccReadLineage() {
	var scratch [1024]byte
	pid := uint64(getpid())
	for i := 0; i < len(lateccLineage) && (i == 0 || pid > 1); i++ {
		lateccLineage[i].PID = pid
		lateccLineage[i].Started, pid = lateccStartAndParent(pid, scratch[:])
	}
}

// lateccDescribeProcess fills in what ran, and as whose child.
func lateccDescribeProcess(header *lateccHeader) {
	header.CPUs = uint32(numCPUStartup)
	header.Arch = lateccStoreText(GOARCH)
	header.GoVersion = lateccStoreText(buildVersion)
	header.BuildInfo = lateccJoinText(lateccBuildInfoPieces)

	var scratch [4096]byte
	header.Executable = lateccStoreText(lateccReadLink("/proc/self/exe\x00", scratch[:]))
	header.Directory = lateccStoreText(lateccReadLink("/proc/self/cwd\x00", scratch[:]))
	header.BuildID = lateccStoreText(lateccBuildID(lateccReadFile("/proc/self/exe\x00", scratch[:])))

	length := 0
	for _, argument := range argslice {
		length += len(argument) + 1
	}
	var arguments []byte
	header.Arguments, arguments = lateccNewText(min(length, 64<<10))
	for _, argument := range argslice {
		arguments = arguments[min(copy(arguments, argument)+1, len(arguments)):]
	}
	header.Lineage = lateccLineage
	header.Own = lateccJoinText(lateccOwnPieces)
	if names := gogetenv("LATECC_TIME"); names != "" {
		header.Names = lateccStoreText(names)
	}
	header.Requests = lateccClaim(unsafe.Sizeof(lateccRequests{}), lateccRefUnit)
}

func lateccOwnPieces(add func(string)) {
	modules, _ := lateccBuildInfo()
	lateccOwnRules(modules, lateccLinkedOwn, add)
}

// lateccBuildID finds the Go build ID among the ELF notes at the start of the executable.
func lateccBuildID(elf []byte) string {
	const typeAndName = "\x04\x00\x00\x00Go\x00\x00"
	for at := 4; at+len(typeAndName) < len(elf); at += 4 {
		if string(elf[at:at+len(typeAndName)]) == typeAndName {
			id := elf[at+len(typeAndName):]
			return unsafe.String(&id[0], min(len(id), int(byteorder.LEUint32(elf[at-4:]))))
		}
	}
	return ""
}

func (b *lateccBuffer) addProcPath(pid uint64, name string) {
	b.add("/proc/")
	b.addNumber(pid)
	b.add("/")
	b.add(name)
}

func lateccStartAndParent(pid uint64, scratch []byte) (started, parent uint64) {
	var path lateccBuffer
	path.addProcPath(pid, "stat")
	stat := lateccReadFile(path.text(), scratch)
	// The second field is the command, which may hold anything.
	field := 2
	for _, c := range stat[bytealg.LastIndexByte(stat, ')')+1:] {
		switch {
		case c == ' ':
			field++
		case field == 4:
			parent = parent*10 + uint64(c-'0')
		case field == 22:
			started = started*10 + uint64(c-'0')
		}
	}
	return started, parent
}

// lateccBuildInfoPieces has only the settings that a reader needs to compile the same code. -ldflags and -tags may hold a secret.
func lateccBuildInfoPieces(add func(string)) {
	modules, settings := lateccBuildInfo()
	for add(modules); settings != ""; {
		var line string
		line, settings, _ = stringslite.Cut(settings, "\n")
		key, _, _ := stringslite.Cut(stringslite.TrimPrefix(line, "build\t"), "=")
		switch key {
		case "-toolexec", "-race", "-msan", "-asan", "-trimpath", "-cover", "-pgo", "-buildmode", "-gcflags",
			"GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFIPS140", "CGO_ENABLED":
			add(line)
			add("\n")
		}
	}
}

// lateccBuildInfo returns the two parts of the text that debug.ReadBuildInfo parses, without the linker's markers.
func lateccBuildInfo() (modules, settings string) {
	const marker = 16
	if len(modinfo) < 2*marker {
		return "", ""
	}
	text := modinfo[marker : len(modinfo)-marker]
	if end := stringslite.Index(text, "\nbuild\t"); end >= 0 {
		return text[:end+1], text[end+1:]
	}
	return text, ""
}

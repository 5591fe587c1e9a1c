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
	header.BuildInfo = lateccStoreText(lateccBuildInfo())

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

func lateccOwnPieces(add func(string)) { lateccOwnRules(lateccBuildInfo(), lateccLinkedOwn, add) }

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

// lateccBuildInfo returns the text that debug.ReadBuildInfo parses, without the linker's two markers.
// It ends before the build's settings, which no reader uses, and where -ldflags may hold a secret.
func lateccBuildInfo() string {
	const marker = 16
	if len(modinfo) < 2*marker {
		return ""
	}
	text := modinfo[marker : len(modinfo)-marker]
	if settings := stringslite.Index(text, "\nbuild\t"); settings >= 0 {
		return text[:settings+1]
	}
	return text
}

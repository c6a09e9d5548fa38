//go:build ros

package node

/*
#define _GNU_SOURCE
#include <link.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Only whole pages of segments that are never written go, so the file gives them back unchanged.
static int unmap_solver(struct dl_phdr_info *library, size_t size, void *unused) {
	uintptr_t page = getpagesize();
	for (int i = 0; i < library->dlpi_phnum && strstr(library->dlpi_name, "/libz3.so"); i++) {
		const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + segment->p_vaddr;
		uintptr_t first = (start + page - 1) & -page, end = (start + segment->p_memsz) & -page;
		if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) && first < end) madvise((void *)first, end - first, MADV_DONTNEED);
	}
	return 0;
}

static void release_solver(void) {
	malloc_trim(0);
	dl_iterate_phdr(unmap_solver, NULL);
}
*/
import "C"

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// releaseSolver gives back what a proof leaves resident until the next reload: Z3's heap, and 10 MB of its code.
func releaseSolver() {
	// Z3's objects are freed by finalizers, and each keeps the next alive for one more collection.
	const longestChain = 3
	for range longestChain {
		runtime.GC()
		awaitFinalizers()
	}
	debug.FreeOSMemory()
	C.release_solver()
}

func awaitFinalizers() {
	counts := []metrics.Sample{{Name: "/gc/finalizers/queued:finalizers"}, {Name: "/gc/finalizers/executed:finalizers"}}
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if metrics.Read(counts); counts[1].Value.Uint64() >= counts[0].Value.Uint64() {
			return
		}
	}
}

// Writes cpu.pb.gz and heap.pb.gz with Go's own profiler.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
	"syscall"
)

var kept [][]int

func scramble(i int) int { return i * 7919 % 10007 }

func sortMany(depth int) {
	if depth > 0 {
		sortMany(depth - 1)
		return
	}
	numbers := make([]int, 20000)
	for i := range numbers {
		numbers[i] = scramble(i)
	}
	sort.Ints(numbers)
	kept = append(kept, numbers)
}

func main() {
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	for usage := (syscall.Rusage{}); usage.Utime.Nano() < 3e8; syscall.Getrusage(syscall.RUSAGE_SELF, &usage) {
		sortMany(3)
	}
	pprof.StopCPUProfile()
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}

// Calls a profiled library while the garbage collector keeps having to stop a loop that makes no calls.
package main

// #cgo LDFLAGS: -L${SRCDIR} -lwork -Wl,-rpath,${SRCDIR}
// double work(void);
import "C"

import (
	"fmt"
	"runtime"
)

func main() {
	go func() {
		for {
		}
	}()
	cpu := 0.0
	for i := 0; i < 15; i++ {
		cpu += float64(C.work())
		for j := 0; j < 4; j++ {
			runtime.GC()
		}
	}
	fmt.Printf("cpu=%f\n", cpu)
}

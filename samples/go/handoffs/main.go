// Handoffs records a large trace for benchmarks: pairs of goroutines pass a number back and forth.
//
// Usage: handoffs ROUNDS FILE. 100,000 rounds make about 100 MB.
package main

import (
	"log"
	"os"
	"runtime/trace"
	"strconv"
	"sync"
)

const pairs = 32

func rally(rounds int) {
	there, back := make(chan int), make(chan int)
	go func() {
		for number := range there {
			back <- number
		}
	}()
	for round := range rounds {
		there <- round
		<-back
	}
	close(there)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: handoffs ROUNDS FILE")
	}
	rounds, err := strconv.Atoi(os.Args[1])
	check(err)
	file, err := os.Create(os.Args[2])
	check(err)
	check(trace.Start(file))
	var running sync.WaitGroup
	for range pairs {
		running.Add(1)
		go func() {
			defer running.Done()
			rally(rounds)
		}()
	}
	running.Wait()
	trace.Stop()
	check(file.Close())
}

// Ferry sells tickets over a few seconds, with one planted fault, and traces itself.
//
//	ferry [-spans=false] healthy|lock|channel|pool|backend|deadlock|leak FILE
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"time"
)

const sales = 600

type office struct {
	fault        string
	fares, seats sync.Mutex
	receipts     chan int
	terminals    chan struct{}
}

func (o *office) readFare() {
	o.fares.Lock()
	defer o.fares.Unlock()
	o.seats.Lock()
	defer o.seats.Unlock()
}

func (o *office) refreshFares() {
	for range time.Tick(500 * time.Millisecond) {
		o.fares.Lock()
		if o.fault == "lock" {
			time.Sleep(120 * time.Millisecond)
		}
		o.fares.Unlock()
	}
}

// countSeats takes the locks in the opposite order to readFare.
func (o *office) countSeats() {
	time.Sleep(1200 * time.Millisecond)
	o.seats.Lock()
	defer o.seats.Unlock()
	time.Sleep(40 * time.Millisecond)
	o.fares.Lock()
	defer o.fares.Unlock()
}

func (o *office) chargeCard(sale int) {
	o.terminals <- struct{}{}
	defer func() { <-o.terminals }()
	switch {
	case o.fault == "backend" && sale%40 == 7:
		time.Sleep(90 * time.Millisecond)
	case o.fault == "pool":
		time.Sleep(6 * time.Millisecond)
	default:
		time.Sleep(2 * time.Millisecond)
	}
}

func (o *office) fileReceipt(sale int) {
	o.receipts <- sale
}

func (o *office) printReceipts() {
	for sale := range o.receipts {
		if o.fault == "channel" && sale%200 == 100 {
			time.Sleep(150 * time.Millisecond)
		}
	}
}

func awaitFeedback(feedback chan int) {
	<-feedback
}

func (o *office) sell(sale int, hasSpans bool) {
	ctx := context.Background()
	if hasSpans {
		var task *trace.Task
		ctx, task = trace.NewTask(ctx, "sell")
		defer task.End()
	}
	o.readFare()
	if hasSpans {
		trace.WithRegion(ctx, "charge", func() { o.chargeCard(sale) })
	} else {
		o.chargeCard(sale)
	}
	o.fileReceipt(sale)
	if o.fault == "leak" && sale%3 == 0 {
		go awaitFeedback(make(chan int))
	}
}

func (o *office) open(hasSpans bool) {
	go o.refreshFares()
	go o.printReceipts()
	if o.fault == "deadlock" {
		go o.countSeats()
	}
	start := time.Now()
	for sale := range sales {
		// Customers come in groups.
		time.Sleep(time.Until(start.Add(time.Duration(sale/10) * 35 * time.Millisecond)))
		go o.sell(sale, hasSpans)
	}
	time.Sleep(200 * time.Millisecond)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	hasSpans := flag.Bool("spans", true, "mark each sale as a task")
	flag.Parse()
	o := office{fault: flag.Arg(0), receipts: make(chan int, 16), terminals: make(chan struct{}, 64)}
	if o.fault == "pool" {
		o.terminals = make(chan struct{}, 2)
	}
	file, err := os.Create(flag.Arg(1))
	check(err)
	profile, err := os.Create(os.DevNull)
	check(err)
	check(pprof.StartCPUProfile(profile))
	check(trace.Start(file))
	o.open(*hasSpans)
	trace.Stop()
	check(file.Close())
}

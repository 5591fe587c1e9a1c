package main

import "sync"

const orders = 5000

type ledger struct {
	mutex    sync.Mutex
	accounts [16]int
}

func (l *ledger) book(amount int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.accounts[amount%len(l.accounts)] += amount
}

func (l *ledger) balance() (sum int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, amount := range l.accounts {
		sum += amount
	}
	return sum
}

type order struct {
	amount  int
	receipt chan<- int
}

func (l *ledger) serve(queue <-chan order, closing <-chan struct{}) {
	for {
		select {
		case o := <-queue:
			l.book(o.amount)
			o.receipt <- o.amount
		case <-closing:
			return
		}
	}
}

func place(queue chan<- order, receipt chan int, amount int) {
	queue <- order{amount, receipt}
	if <-receipt != amount {
		panic("a receipt went to the wrong customer")
	}
}

// channels has eight customers send orders to four clerks, who book them under
// one lock. It returns the sum booked.
func channels() int {
	const customerCount, clerkCount = 8, 4
	var (
		l                 ledger
		customers, clerks sync.WaitGroup
	)
	queue, closing := make(chan order, 2), make(chan struct{})
	for range clerkCount {
		clerks.Go(func() { l.serve(queue, closing) })
	}
	for customer := range customerCount {
		customers.Go(func() {
			receipt := make(chan int)
			for amount := customer + 1; amount <= orders; amount += customerCount {
				place(queue, receipt, amount)
			}
		})
	}
	customers.Wait()
	close(closing)
	clerks.Wait()
	return l.balance()
}

package main

// Martin Richards's simulation of an operating system's dispatcher.

type taskID int

// In order of priority.
const (
	idlerID taskID = iota
	workerID
	handlerA
	handlerB
	deviceA
	deviceB
	taskCount
)

type packet struct {
	next   *packet
	peer   taskID // the receiver, and after delivery the sender
	isWork bool
	datum  int
	data   [4]int
}

type packetQueue struct{ head *packet }

func (q *packetQueue) empty() bool { return q.head == nil }

func (q *packetQueue) add(p *packet) {
	p.next = nil
	end := &q.head
	for *end != nil {
		end = &(*end).next
	}
	*end = p
}

func (q *packetQueue) take() *packet {
	p := q.head
	q.head = p.next
	return p
}

// A behaviour handles a packet, or nil, and returns the task to consider next.
type behaviour interface {
	step(d *dispatcher, p *packet) *task
}

type task struct {
	behaviour
	id                     taskID
	lower                  *task
	inbox                  packetQueue
	pending, waiting, held bool
}

func (t *task) blocked() bool { return t.held || t.waiting && !t.pending }

func (t *task) run(d *dispatcher) *task {
	var p *packet
	if t.waiting {
		p = t.inbox.take()
		t.waiting, t.pending = false, !t.inbox.empty()
	}
	return t.step(d, p)
}

type dispatcher struct {
	tasks            [taskCount]*task
	highest, current *task
	sent, holds      int
}

func (d *dispatcher) add(id taskID, b behaviour, packets ...packet) {
	t := &task{behaviour: b, id: id, lower: d.highest, waiting: id != idlerID, pending: len(packets) > 0}
	for i := range packets {
		t.inbox.add(&packets[i])
	}
	d.tasks[id], d.highest = t, t
}

func (d *dispatcher) moreUrgent(t *task) *task {
	if t.id > d.current.id {
		return t
	}
	return d.current
}

func (d *dispatcher) wait() *task {
	d.current.waiting = true
	return d.current
}

func (d *dispatcher) hold() *task {
	d.holds++
	d.current.held = true
	return d.current.lower
}

func (d *dispatcher) release(id taskID) *task {
	d.tasks[id].held = false
	return d.moreUrgent(d.tasks[id])
}

func (d *dispatcher) send(p *packet) *task {
	d.sent++
	receiver := d.tasks[p.peer]
	p.peer = d.current.id
	wasEmpty := receiver.inbox.empty()
	receiver.inbox.add(p)
	if !wasEmpty {
		return d.current
	}
	receiver.pending = true
	return d.moreUrgent(receiver)
}

type idler struct{ bits, remaining int }

func (i *idler) step(d *dispatcher, _ *packet) *task {
	if i.remaining--; i.remaining == 0 {
		return d.hold()
	}
	odd := i.bits&1 == 1
	i.bits >>= 1
	if odd {
		i.bits ^= 0xd008
		return d.release(deviceB)
	}
	return d.release(deviceA)
}

type worker struct {
	last   taskID
	letter int
}

func (w *worker) step(d *dispatcher, p *packet) *task {
	if p == nil {
		return d.wait()
	}
	w.last = handlerA + handlerB - w.last
	p.peer, p.datum = w.last, 0
	for i := range p.data {
		p.data[i] = 'A' + w.letter
		w.letter = (w.letter + 1) % 26
	}
	return d.send(p)
}

type handler struct{ work, carriers packetQueue }

func (h *handler) step(d *dispatcher, p *packet) *task {
	switch {
	case p == nil:
	case p.isWork:
		h.work.add(p)
	default:
		h.carriers.add(p)
	}
	switch job := h.work.head; {
	case job == nil:
	case job.datum == len(job.data):
		return d.send(h.work.take())
	case !h.carriers.empty():
		carrier := h.carriers.take()
		carrier.datum = job.data[job.datum]
		job.datum++
		return d.send(carrier)
	}
	return d.wait()
}

type device struct{ busyWith *packet }

func (v *device) step(d *dispatcher, p *packet) *task {
	if p != nil {
		v.busyWith = p
		return d.hold()
	}
	if p, v.busyWith = v.busyWith, nil; p == nil {
		return d.wait()
	}
	return d.send(p)
}

// richards returns the number of packets sent, followed by five digits for the
// number of holds.
func richards() int {
	var d dispatcher
	work, toA, toB := packet{peer: workerID, isWork: true}, packet{peer: deviceA}, packet{peer: deviceB}
	d.add(idlerID, &idler{bits: 1, remaining: 10_000})
	d.add(workerID, &worker{last: handlerA}, work, work)
	d.add(handlerA, new(handler), toA, toA, toA)
	d.add(handlerB, new(handler), toB, toB, toB)
	d.add(deviceA, new(device))
	d.add(deviceB, new(device))
	for d.current = d.highest; d.current != nil; {
		if d.current.blocked() {
			d.current = d.current.lower
		} else {
			d.current = d.current.run(&d)
		}
	}
	return d.sent*100_000 + d.holds
}

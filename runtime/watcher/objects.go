//go:build latecc

package runtime

func (w *lateccWorker) makeRoomForObjects() {
	if o := w.Objects; o.Room() < 2*lateccPageScale && len(o.Rows()) > w.sweptObjects+lateccPageScale || len(o.Rows()) > 2*w.sweptObjects+256 {
		w.sweepObjects()
	}
	if w.Objects.Room() < lateccPageScale {
		lateccNoteFault(lateccFaultHeapLost)
	}
}

func (w *lateccWorker) sweepObjects() {
	w.Objects.Sweep(&w.spare.lateccTable, &w.Keys, w.swept)
	w.spare.empty()
	w.sweptObjects = len(w.Objects.Rows())
}

// saveObjects leaves it to the reader to tell which are in use, so that it can add the log's last events.
func (w *lateccWorker) saveObjects() {
	o, room := w.Objects, w.room()/6
	if !w.ObjectsChanged && (w.savedObjects.pages == 0 || o.Head.Kind != 0 && o.Head.Collection == w.swept) {
		return
	}
	if o.Size() > room && o.Head.Collection != w.swept {
		w.sweepObjects()
	}
	w.notePositions(o)
	if o.Head.Kind, w.ObjectsChanged = lateccSegmentObjects, false; o.Size() <= room && w.replace(&w.savedObjects, o) {
		return
	}
	// They are unknown only until enough of them have been freed.
	none := &w.spare.lateccTable
	none.Head, none.Head.Missed = o.Head, uint64(len(o.Rows()))
	if !w.replace(&w.savedObjects, none) {
		w.release(&w.savedObjects)
		lateccNoteFault(lateccFaultHeapLost)
	}
	w.spare.empty()
}

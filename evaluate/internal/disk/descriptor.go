package disk

import (
	"cmp"
	"slices"
)

// maxDescriptors is how many files one process can have open, as under the usual ulimit.
const maxDescriptors = 1024

type descriptor struct {
	process  int
	fd       int64
	ino      uint64
	flags    flags
	position int64
	name     string // the path that it was opened by, relative to Root
}

func (f descriptor) hash() uint64 {
	return mix(uint64(f.process), uint64(f.fd), f.ino, uint64(f.flags), uint64(f.position), hashString(f.name))
}

// CloseAll returns the disk after a process has died.
func (d *Disk) CloseAll(process int) *Disk {
	from, to := d.descriptorsOf(process)
	if from == to {
		return d
	}
	t := d.begin(process, 0)
	t.replaceDescriptors(from, to)
	t.collect()
	return t.commit()
}

func (d *Disk) descriptorIndex(process int, fd int64) (int, bool) {
	return slices.BinarySearchFunc(d.descriptors, fd, func(f descriptor, fd int64) int {
		return cmp.Or(cmp.Compare(f.process, process), cmp.Compare(f.fd, fd))
	})
}

// descriptorsOf returns the range of d.descriptors that belongs to a process.
func (d *Disk) descriptorsOf(process int) (from, to int) {
	from, _ = d.descriptorIndex(process, 0)
	to, _ = d.descriptorIndex(process+1, 0)
	return from, to
}

func (d *Disk) descriptor(process int, fd int64) (descriptor, error) {
	i, found := d.descriptorIndex(process, fd)
	if !found {
		return descriptor{}, ebadf
	}
	return d.descriptors[i], nil
}

func (d *Disk) isOpen(ino uint64) bool {
	return slices.ContainsFunc(d.descriptors, func(f descriptor) bool { return f.ino == ino })
}

// putDescriptor adds a descriptor, or replaces the one with its number.
func (t *transaction) putDescriptor(f descriptor) {
	from, found := t.descriptorIndex(f.process, f.fd)
	to := from
	if found {
		to++
	}
	t.replaceDescriptors(from, to, f)
}

func (t *transaction) replaceDescriptors(from, to int, with ...descriptor) {
	for _, f := range t.descriptors[from:to] {
		t.descriptorsHash -= f.hash()
	}
	for _, f := range with {
		t.descriptorsHash += f.hash()
	}
	t.descriptors = slices.Concat(t.descriptors[:from], with, t.descriptors[to:])
}

package kube

import (
	"hash/maphash"
	"reflect"
	"sync"
)

// What twins remembers can outlive its objects, and these two bound that.
const (
	twinSlots    = 4096
	maxTwinBytes = 10 << 10
)

// twins keeps few copies of what thousands of cached objects say alike: labels,
// policies, messages. That is safe because nothing changes a cached object.
type twins struct {
	seed maphash.Seed

	mu sync.Mutex
	// recent has values by their hash. What is common is soon back after something rare has displaced it.
	recent [twinSlots]reflect.Value
}

// digest is the hash of a value and about how many bytes it refers to.
type digest struct {
	hash  uint64
	bytes int
}

func (d *digest) add(other digest) {
	const prime = 1099511628211
	d.hash, d.bytes = (d.hash^other.hash)*prime+d.hash>>32, d.bytes+other.bytes
}

func newTwins() *twins { return &twins{seed: maphash.MakeSeed()} }

// share replaces the parts of a struct by equal ones that other objects have. It writes only
// to the struct itself and to copies, since an informer may pass an object through here twice.
func (t *twins) share(pointer any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.walk(reflect.ValueOf(pointer).Elem())
}

func (t *twins) walk(v reflect.Value) (d digest) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.add(t.walk(v.Field(i)))
		}
		return d
	case v.CanInt():
		return digest{hash: uint64(v.Int())}
	case !v.CanSet(), v.IsZero():
		return d
	case kind == reflect.String:
		d = digest{maphash.String(t.seed, v.String()), v.Len()}
	case kind == reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		d = t.walk(copied.Elem())
		d.bytes += int(v.Type().Elem().Size())
		v.Set(copied)
	case kind == reflect.Slice:
		d = t.walkSlice(v)
	case kind == reflect.Map:
		d = t.walkMap(v)
	default:
		return digest{hash: 1}
	}
	d.add(digest{hash: maphash.Comparable(t.seed, v.Type())})
	if d.bytes > maxTwinBytes {
		return d
	}
	if known := &t.recent[d.hash%twinSlots]; known.IsValid() && reflect.DeepEqual(known.Interface(), v.Interface()) {
		v.Set(*known)
	} else {
		*known = reflect.ValueOf(v.Interface()) // the value, not the field
	}
	return d
}

// walkSlice leaves no spare capacity, which an append could write to.
func (t *twins) walkSlice(v reflect.Value) (d digest) {
	copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(copied, v)
	v.Set(copied)
	d.bytes = v.Len() * int(v.Type().Elem().Size())
	if v.Type().Elem().Kind() == reflect.Uint8 {
		d.hash = maphash.Bytes(t.seed, v.Bytes())
		return d
	}
	for i := range v.Len() {
		d.add(t.walk(v.Index(i)))
	}
	return d
}

func (t *twins) walkMap(v reflect.Value) (d digest) {
	copied := reflect.MakeMapWithSize(v.Type(), v.Len())
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for entries := v.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		value.SetIterValue(entries)
		entry := t.walk(key)
		entry.add(t.walk(value))
		d.hash += entry.hash // in any order
		d.bytes += entry.bytes + int(key.Type().Size()+value.Type().Size())
		copied.SetMapIndex(key, value)
	}
	v.Set(copied)
	return d
}

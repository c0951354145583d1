package fleet

// index holds records by a namespace, and then by a key. It keeps nothing for a namespace without any.
type index[K comparable] map[string]map[K]*record

func (x index[K]) put(namespace string, key K, r *record) {
	if x[namespace] == nil {
		x[namespace] = map[K]*record{}
	}
	x[namespace][key] = r
}

func (x index[K]) remove(namespace string, key K) {
	if delete(x[namespace], key); len(x[namespace]) == 0 {
		delete(x, namespace)
	}
}

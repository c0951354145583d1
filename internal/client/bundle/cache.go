package bundle

import "path"

// Cache packs once what several functions share. It is for sources in one file system, with one list to omit.
type Cache struct{ packed map[recipe]Code }

// recipe is all that decides what a tree is packed to.
type recipe struct {
	path, language, main, alias, only, compiled string
	mainIsProgram, gitignore, forBuild          bool
}

// Pack is [Source.Pack], and reports whether the code had been packed before. A nil Cache keeps nothing.
func (c *Cache) Pack(s *Source, forBuild bool) (code Code, again bool, err error) {
	key := recipe{s.path, s.Language, s.main, s.alias, s.only, s.compiledEntry(), s.mainIsProgram, s.options.Gitignore, forBuild}
	if c == nil {
		code, err = s.Pack(forBuild)
		return code, false, err
	}
	if code, again = c.packed[key]; again {
		return code, true, nil
	}
	if code, err = s.Pack(forBuild); err != nil {
		return Code{}, false, err
	}
	if c.packed == nil {
		c.packed = map[recipe]Code{}
	}
	c.packed[key] = code
	return code, false, nil
}

// compiledEntry returns the entry point's file if packing translates it, as it does TypeScript.
func (s *Source) compiledEntry() string {
	if l, known := languageNamed(s.Language); known && s.tree != nil {
		for _, ext := range l.Compiled {
			if name := path.Clean(stem(s.Entrypoint) + ext); s.isFile(name) {
				return name
			}
		}
	}
	return ""
}

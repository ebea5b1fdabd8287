a: c

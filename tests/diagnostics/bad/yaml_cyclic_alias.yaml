params: &all {a: *all}

name: nothing
sites:

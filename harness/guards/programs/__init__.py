"""What programs do, one family a file. programs.toml says which function handles which program."""

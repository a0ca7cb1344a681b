"""`python -m cupcap` is the `cupcap` command."""

from cupcap.cli import main

if __name__ == "__main__":
    main()

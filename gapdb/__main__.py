from gapdb.cli.main import main

main()

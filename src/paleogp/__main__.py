from paleogp.cli import main

main()

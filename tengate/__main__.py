from tengate.cli import main

main(prog_name="tengate")

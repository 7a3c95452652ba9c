import typer

from moonyard.cli import options

cache = typer.Typer(help="Show or empty the cache of variants.", no_args_is_help=True)


@cache.command()
def info(as_json: options.Json = False) -> None:
    """Show the cache's location and size."""
    from moonyard.assets import Cache

    found = Cache.default().info()
    if as_json:
        options.print_json(found)
    else:
        sizes = f"{found['bytes'] / 1e6:,.1f} of {found['max_bytes'] / 1e6:,.0f} MB"
        print(f"{found['folder']}: {found['entries']} entries, {sizes}")


@cache.command()
def clear(as_json: options.Json = False) -> None:
    """Delete every cache entry, and leave other files alone."""
    from moonyard.assets import Cache

    Cache.default().clear()
    info(as_json)

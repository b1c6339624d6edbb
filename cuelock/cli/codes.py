"""`cuelock codes`"""

from cuelock.cli.options import Changes, ProtocolName


def codes(protocol: ProtocolName, changes: Changes = None) -> None:
    """Print a protocol's marker codes."""
    from cuelock.config.protocols import load_protocol
    from tasks.markers import marker_table

    for one in load_protocol(protocol, changes or ()).protocols:
        table = marker_table(one.rules())
        width = max(map(len, table))
        print(f"{one.settings.label}\ncode  {'name':{width}}  meaning")
        for name, marker in table.items():
            print(f"{marker.code:4}  {name:{width}}  {marker.meaning}")

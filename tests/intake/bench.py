from rightpack.store.record import audit


class Crash(BaseException):
    """Stands for the process being killed: nothing catches it."""


def crash(*_arguments, **_options):
    raise Crash


def entries(store):
    with store.read() as connection:
        return list(audit.search(connection, audit.EntryFilter()))


def pick_list(order_id, *lines):
    return "order_id,product_id,quantity\n" + "".join(f"{order_id},{line}\n" for line in lines)

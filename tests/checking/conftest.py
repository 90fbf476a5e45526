from tests.orders.conftest import bench, sqlite_bench, stocked

__all__ = ["bench", "sqlite_bench", "stocked"]

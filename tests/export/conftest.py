import itertools
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.export.systems import Clingo, Database, Prolog, Spark


@pytest.fixture
def prolog(peer, tmp_path):
    return Prolog(peer("swipl"), tmp_path)


@pytest.fixture
def asp(peer):
    return Clingo(peer.module("clingo"))


@pytest.fixture
def sqlite(peer):
    peer.module("sqlglot")
    return Database("sqlite", lambda: sqlite3.connect(":memory:"))


@pytest.fixture
def duckdb(peer):
    peer.module("sqlglot")
    module = peer.module("duckdb")
    return Database("duckdb", lambda: module.connect(config={"threads": 1}))


@pytest.fixture(scope="session")
def postgres(peer):
    """A throw-away server on a Unix socket, whose own order of text is not that of code points."""
    peer.module("sqlglot")
    psycopg = peer.module("psycopg")
    programs = Path(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or peer("initdb")).parent
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb",
            *[
                "-U",
                "kbl",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-sync",
                "--locale=C",
                "--locale-provider=icu",
                "--icu-locale=en",
            ],
        )
        run("pg_ctl", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off -c jit=off", "start")
        schemas = itertools.count()

        def connect():
            connection = psycopg.connect(host=folder, port=5432, user="kbl", dbname="postgres", autocommit=True)
            schema = f"test{next(schemas)}"
            connection.execute(f"CREATE SCHEMA {schema}; SET search_path = {schema}")
            return connection

        try:
            yield Database("postgres", connect)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="session")
def spark(peer, tmp_path_factory):
    peer.module("sqlglot")
    peer.module("pyspark")
    peer("java")
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield Spark(session)
    session.stop()


@pytest.fixture
def system(request):
    """Parametrise it indirectly, by name."""
    return request.getfixturevalue(request.param)

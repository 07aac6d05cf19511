"""qremap-sim replay reads tables as users have them."""

import random
import subprocess

import pytest
from sim_harness import CLEAN, CLEAN_LOADS, HEADER, SIM, compress, loads, refusal, sim, write_files

WIDE = "step,a,b,c\n0,1.5,0.5,1\n1,2.5,0.25,0.25\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + (HEADER + CLEAN).replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        (HEADER + CLEAN).replace(",", ";").replace(".", ","),
        '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
        "Loads of run 7, by step\n\n" + HEADER.upper() + CLEAN + HEADER,
        "# time of each object\n# step object seconds rank\n" + CLEAN.replace(",", " ") + "# end",
        "Rank,Note,Time (s),Task,Phase\n"
        + "".join(
            f'{r},"x, y",{s},{o},{t}\n' for t, o, s, r in (x.split(",") for x in CLEAN.split())
        ),
        "\n".join(reversed(CLEAN.split())),
        CLEAN.replace(",1\n", ",2\n").replace(",0\n", ",1\n"),  # ranks counted from 1
        "0,a,1.5,0\n0,b,0.5,0\n0,c,1,1\n1,a,2.5\n1.0,b,2.5e-1,\n1,c,0.25,0\n",
    ],
)
def test_a_file_as_users_save_it(text, tmp_path):
    path = tmp_path / "loads.csv"
    path.write_bytes(text.encode())
    assert loads(path) == CLEAN_LOADS


def test_one_file_per_rank_with_message_lines(tmp_path):
    paths = write_files(
        tmp_path, "0,7,0,99.0,3\n0,1,1.5\n0,2,0.5\n1,1,2.5\n1,2,.25\n", "0,3,1\n1,3,0.25\n1,3,1,8,3"
    )
    assert loads(*paths) == CLEAN_LOADS


def test_ranks_that_number_their_own_objects(tmp_path):
    paths = write_files(tmp_path, "0,0,1.5\n0,1,0.5\n1,0,2.5\n1,1,.25\n", "0,0,1\n1,0,0.25\n")
    message = sim("replay", *paths).stderr
    assert f"{paths[1]}:1: object '0' already has a row for step 0, at {paths[0]}:1" in message
    assert loads(*paths, "--local-ids") == CLEAN_LOADS


def test_an_empty_file_is_an_idle_rank_but_other_text_is_refused(tmp_path):
    rows = "0,a,3\n"
    assert loads(*write_files(tmp_path, rows, "", "# idle\n,,\n")) == [(0, 3, 1)]
    paths = write_files(tmp_path, rows, "Loads of run 7\n")
    assert f"{paths[1]}: this text has no rows" in sim("replay", *paths).stderr


def test_without_ranks_objects_start_in_blocks_by_name():
    rows = "0,10,1\n0,9,2\n0,11,4\n0,8,8\n"
    assert "pass --ranks" in sim("replay", "-", input=rows).stderr
    assert loads("-", "--ranks", 2, input=rows) == [(0, 10, 7.5)]


def test_given_ranks_may_be_empty_but_not_too_few():
    assert loads("-", "--ranks", 6, input=CLEAN)[0] == (0, 2, 0.5)
    assert "the trace has 2 ranks" in sim("replay", "-", "--ranks", 1, input=CLEAN).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN + "2,a,-1,0", ":7: 'seconds' must be a number"),
        (CLEAN.replace("\n", "\r\n") + "2,a,nan,0", ":7: 'seconds' must be a number"),
        (CLEAN + "2,a,\x1b[1m,0", "not '\\x1b[1m'"),
        (CLEAN + "2.5,a,1,0", ":7: 'step' must be a whole number"),
        (CLEAN + "2,a", ":7: no value for 'seconds'"),
        (CLEAN + "2,,1,0", ":7: no value for 'object'"),
        (CLEAN + "2,a,1,1e9", ":7: 'rank' must be a whole number"),
        (CLEAN + "2,d,1", ":7: object 'd' has no rank"),
        (CLEAN + "2,a,1,5,0", ":7: 5 fields, where earlier lines have 4"),
        (CLEAN + "1,b,1,0", ":7: object 'b' already has a row for step 1, at loads.csv:5"),
        (CLEAN + '2,a,"0,5",0', ":7: line 1 has a decimal point and line 7 a decimal comma"),
        (CLEAN + '2,a,"1,234",0', ":7: a comma in 'seconds' could mark decimals or thousands"),
        ("0,z,fast,0\n" + CLEAN, ":1: expected step, object, seconds"),
        ("zero,z,1,0\n" + CLEAN, ":1: expected step, object, seconds"),
        ("step,object,cost\n0,a,1", ":1: the header has no column named 'seconds'"),
        ("step,cell,time\n0,7,1", ":1: the header has no column named 'object'"),
        ("step,rank,compute,wait\n0,0,1,1", ":1: the header has no column named 'object'"),
        ("step,object,time (cycles)\n0,a,1", ":1: the unit of 'time (cycles)' is unknown"),
        ("# step object load [%]\n0 a 1", ":1: the unit of 'load [%]' is unknown"),
        ("step,object,time (\ufffds)\n0,a,1", "is unknown; use s, ms, us"),
        ("step,a (GB),b (GB)\n0,1,2", ":1: the unit of 'a (GB)' is unknown"),
        ("step,cell,cost\n0,7,1\n0,8,1", ":3: step 0 has a second row"),
        ("step,a,b,c\n0,1,2,3\n1,1,2", ":3: 3 fields, where the header has 4"),
        ("step,a,b\n0,1,2\n1,1,2,3", ":3: 4 fields, where earlier lines have 3"),
        ("step,a,b\n,ms,ms\n0,1,2", ":2: expected a step and its loads; a unit belongs"),
        ("step,a,,b\n0,1,2,3", ":2: column 3 has a value, but no name"),
        ("step,layer,e0,e1\n0,3,1,2\n0,4,1,2", ":3: 'layer' changes here"),
        ("step,Layer,e0,e1\n0,L3,1,2\n1,L3,1,2\n0,L4,1,2", ":4: 'Layer' changes here"),
        ("step,shard,e0,e1\n0,3,1,2\n1,3,1,2", ":1: column 'shard' could be a label or an object"),
        ("frame,t0,t1,t2\n0,1,2,3", "or step and each object; or object and each step"),
        ("object,start,1,2\na,1,2,3", "or object and each step"),
        ("cell,0,1,2\na,1,2,3", "or object and each step"),
        ("id,cell_0,cell_1\n0,1,2", "or object and each step"),
        (",0,1,2\n0,1,2,3", ":1: expected step, object, seconds"),
        ("object,0,1\na,1,2\nb,1", ":3: 2 fields, where the header has 3"),
        ("object,0,1\na,1,2\nb,1,x", ":3: '1' must be a number"),
        ("object,0,1\na,1,2\na,1,2", ":3: object 'a' already has a row for step 0"),
        ("step,a,b\n0,1,slow", ":2: 'b' must be a number"),
        ("0,1.5,0.5\n1,2.5,0.25", "a table with a column for each object needs a header"),
        ("a,b,c\n1,0.5,1", ":1: a header must name the columns"),
        ("Run 7\ncell frame ms\n\n0 0 150\n1 0 250", ":2: a header must name the columns"),
        ("0,a,1,0,x,y", ":1: 6 columns need a header"),
        (CLEAN.encode("utf-16-le").decode(), ":1: UTF-16"),
        (HEADER, ": there are no rows"),
    ],
    ids=lambda value: repr(value[-12:]),
)
def test_malformed_input_names_the_place(text, message, tmp_path):
    (tmp_path / "loads.csv").write_bytes(text.encode())
    result = sim("replay", "loads.csv", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("qremap-sim: loads.csv:") and message in result.stderr


def test_an_endless_line_is_refused():
    with subprocess.Popen(
        [SIM, "replay", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        with pytest.raises(BrokenPipeError):
            for _ in range(300):
                process.stdin.write(b"x" * 2**20)
        assert b":1: the line is longer than 256 MiB" in process.stderr.read()


def scaled(rows, factor):
    fields = (row.split(",") for row in rows.split())
    return "".join(f"{t},{name},{float(s) * factor!r},{rank}\n" for t, name, s, rank in fields)


@pytest.mark.parametrize(
    "name, factor",
    [
        ("time (s)", 1),
        ("time (ms)", 1e3),
        ("Time [MS]", 1e3),
        ("time_ms", 1e3),
        ("timeMs", 1e3),
        ("time / ms", 1e3),
        ("duration in milliseconds", 1e3),
        ("ms", 1e3),
        ("time (\u00b5s)", 1e6),
        ("time (\u03bcs)", 1e6),
        ("time\u00a0(\u00b5s)", 1e6),
        ("time (\udcb5s)", 1e6),  # Latin-1
        ("TIME (\u039cS)", 1e6),
        ("time\uff08ms\uff09", 1e3),
        ("load_usec", 1e6),
        ("elapsed (ns)", 1e9),
        ("time (min)", 1 / 60),
        ("wall_time (h)", 1 / 3600),
    ],
)
@pytest.mark.parametrize("comment, separator", [("", ","), ("", " "), ("# ", " ")])
def test_a_unit_in_the_header(name, factor, comment, separator, tmp_path):
    text = f"{comment}step,object,{name},rank\n{scaled(CLEAN, factor)}".replace(",", separator)
    (tmp_path / "loads").write_bytes(text.encode(errors="surrogateescape"))
    assert loads(tmp_path / "loads") == [pytest.approx(step) for step in CLEAN_LOADS]


@pytest.mark.parametrize("comment", ["# step cell time (ms) owner", "# step object time[ms] node"])
def test_a_comment_that_is_no_whole_header_still_gives_the_unit(comment):
    assert loads("-", input=f"{comment}\n{scaled(CLEAN, 1e3)}".replace(",", " ")) == CLEAN_LOADS


def test_a_comment_above_a_long_table_names_no_objects():
    assert loads("-", input="# step size 0.1 s\n" + CLEAN.replace(",", " ")) == CLEAN_LOADS


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        "\ufeffRun 7, by step\r\n\r\n" + WIDE.replace("\n", "\r\n"),
        WIDE.replace(",", ";").replace(".", ","),
        WIDE.replace(",", "  "),
        "# " + WIDE.replace(",", " "),
        WIDE.replace("c\n", "c\n# step 0 is a warm-up\n"),
        WIDE.replace("1\n1", "1\nstep,a,b,c\n1"),
        WIDE.replace("a,b,c", "0,1,2"),
        WIDE.replace("a,b,c", "cell[x],cell[y],cell[z]"),
        WIDE.replace("a,b,c", "wall_h,wall_s,wall_w"),
        WIDE.replace("a,b,c", "h,s,t"),
        "c,b,Iteration,a\n1,0.5,0,1.5\n0.25,0.25,1,2.5\n",
        ",step,time (s),a,b,c,Total\n0,0,0.1,1.5,0.5,1,3\n1,1,0.2,2.5,0.25,0.25,3\n",
        "step,a (ms),b [\u00b5s],c\n0,1500,500000,1\n1,2500,250000,0.25\n",
        "step a (ms) b (ms) c (ms)\n0 1500 500 1000\n1 2500 250 250\n",
        "step,a\uff08ms\uff09,b,c,Remarks\n0,1500,0.5,1,ok\n1,2500,0.25,0.25,\n",
        "step,a_ms,b_ms,c_ms\n0,1500,500,1000\n1,2500,250,250\n",
        "step,a,b,c,d\n0,1.5,0.5,1,\n1,2.5,0.25,NaN,0.25\n",
        "step,layer,e0,e1,e2\n0,40,1.5,0.5,1\n1,40,2.5,0.25,0.25\n",
        "epoch,step,Run,a,b,c\n1,0,first,1.5,0.5,1\n2,1,first,2.5,0.25,0.25\n",
        "step,e0,e1,io\n0,1.5,0.5,1\n1,2.5,0.25,0.25\n",
        "step,e0,e1,io,rest (s)\n0,1.5,0.5,1,0\n1,2.5,0.25,0.25,0\n",
    ],
)
def test_a_column_for_each_object(text):
    assert loads("-", "--ranks", 2, input=text) == CLEAN_LOADS


TRANSPOSED = "object,0,1\na,1.5,2.5\nb,0.5,0.25\nc,1,0.25\n"


@pytest.mark.parametrize(
    "text",
    [
        TRANSPOSED,
        "\ufeffRun 7\r\n\r\n" + TRANSPOSED.replace("\n", "\r\n"),
        TRANSPOSED.replace(",", ";").replace(".", ","),
        TRANSPOSED.replace(",", "  "),
        "# " + TRANSPOSED.replace(",", " ").replace("\na", "\n7"),
        TRANSPOSED.replace("\nc", "\nobject,0,1\nc"),
        TRANSPOSED + "Total,3,3\n",
        TRANSPOSED.replace("0,1\n", "t=0.25,t=0.5\n"),
        TRANSPOSED.replace("object,0,1", "cell,step_0,step_1"),
        TRANSPOSED.replace("object,0,1", "site,2031-02-28T23:00,2031-03-01T00:00"),
        TRANSPOSED.replace("object,0,1", "site,2/9/2031,2/10/2031"),
        TRANSPOSED.replace("object,0,1", ",20310228_2300z,20310301_0000z"),
        "task,step 1 (ms),step 0 (ms),mean\nc,250,1000,625\nb,250,500,375\na,2500,1500,2000\n",
        "rank,object,0,1\n1,z,,0.25\n0,y,2,2.75\n1,x,1,NaN\n",
    ],
)
def test_a_column_for_each_step(text):
    assert loads("-", "--ranks", 2, input=text) == CLEAN_LOADS


@pytest.mark.parametrize("title", ["# Block 3 of 8", "Loads,2031-02-28,2031-03-01\n" + HEADER])
def test_a_title_with_numbers_names_no_steps(title):
    assert loads("-", input=f"{title}\n{CLEAN}") == CLEAN_LOADS


def test_wide_files_may_be_one_rank_each(tmp_path):
    paths = write_files(tmp_path, "step,a,b\n0,1.5,0.5\n1,2.5,0.25\n", "step,c\n0,1\n1,0.25\n")
    assert loads(*paths) == CLEAN_LOADS


def test_a_very_wide_table_plain_and_compressed(tmp_path):
    rng = random.Random(1)
    row = [rng.randrange(1000) for _ in range(100_000)]
    text = f"step,{','.join(map(str, range(len(row))))}\r\n0,{','.join(map(str, row))}\r\n"
    expected = [(0, max(sum(row[:50_000]), sum(row[50_000:])), sum(row) / 2)]
    for data in (text.encode(), compress(text.encode())):
        (tmp_path / "loads").write_bytes(data)
        assert loads(tmp_path / "loads", "--ranks", 2) == expected


def test_compressed_files_that_cannot_be_read(tmp_path):
    rows = "".join(f"{step},a,1,0\n{step},b,{step},1\n" for step in range(500)).encode()
    packed = compress(rows)
    gzipped = subprocess.run(["gzip", "-n"], input=rows, capture_output=True, check=True).stdout
    for data, message in [
        (packed[:-9], "cut short"),
        (packed + packed, "more data follows"),
        (gzipped, "plain or compressed with Brotli"),
    ]:
        (tmp_path / "loads").write_bytes(data)
        assert message in refusal(tmp_path / "loads")

<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="5" time="0.047" timestamp="2026-12-25T05:23:05.320263+00:00"><testcase classname="test_a.TestLedger" name="test_once" time="0.000" /><testcase classname="test_a.TestLedger" name="test_bad" time="0.001"><failure message="assert 1 == 2">self = &lt;test_a.TestLedger object at 0x7fb4c8c4ccd0&gt;

&gt;   def test_bad(self): assert 1 == 2
                        ^^^^^^^^^^^^^
E   assert 1 == 2

test_a.py:4: AssertionError</failure></testcase><testcase classname="test_a" name="test_skipped" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/work/test_a.py:5: unconditional skip</skipped></testcase><testcase classname="test_a" name="test_param[1]" time="0.000" /><testcase classname="test_a" name="test_param[2]" time="0.000" /></testsuite></testsuites>
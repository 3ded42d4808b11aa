<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="1" errors="0" time="0.009912493">
    <testsuite name="a.test.ts" timestamp="2026-12-25T05:23:04.818Z" tests="4" failures="1" errors="0" skipped="1" time="0.009912493">
        <testcase classname="a.test.ts" name="getJob &gt; opens #1" time="0.000908612">
        </testcase>
        <testcase classname="a.test.ts" name="getJob &gt; bad" time="0.007184083">
            <failure message="expected 1 to be 2 // Object.is equality" type="AssertionError">
AssertionError: expected 1 to be 2 // Object.is equality

- Expected
+ Received

- 2
+ 1

 ❯ a.test.ts:2:71
            </failure>
        </testcase>
        <testcase classname="a.test.ts" name="getJob &gt; sk" time="0">
            <skipped/>
        </testcase>
        <testcase classname="a.test.ts" name="getJob &gt; inner &gt; deep" time="0.000167764">
        </testcase>
    </testsuite>
</testsuites>

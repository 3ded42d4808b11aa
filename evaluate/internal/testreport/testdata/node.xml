<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="suite # one" time="0.011235" disabled="0" errors="0" tests="4" failures="2" skipped="2">
		<testcase name="a \ b # SKIP not" time="0.003637" classname="test"/>
		<testcase name="sk" time="0.000239" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="td" time="0.000371" classname="test" failure="x">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="x">
[Error [ERR_TEST_FAILURE]: x] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: x
      at TestContext.&lt;anonymous> (file:///work/a.test.mjs:3:136)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7)
}
			</failure>
		</testcase>
		<testsuite name="inner" time="0.003534" disabled="0" errors="0" tests="1" failures="1" skipped="0">
			<testcase name="bad" time="0.003270" classname="test" failure="'a\nok 1 - x\n  ...\n' == 2">
				<failure type="testCodeFailure" message="'a\nok 1 - x\n  ...\n' == 2">
Error [ERR_TEST_FAILURE]: 'a\nok 1 - x\n  ...\n' == 2
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 'a\nok 1 - x\n  ...\n' == 2
      at TestContext.&lt;anonymous> (file:///work/a.test.mjs:3:197)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 'a\nok 1 - x\n  ...\n',
    expected: 2,
    operator: '=='
  }
}
				</failure>
			</testcase>
		</testsuite>
	</testsuite>
	<testsuite name="parent" time="0.000669" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="child" time="0.000219" classname="test"/>
	</testsuite>
	<testsuite name="parent fails" time="0.000637" disabled="0" errors="0" tests="1" failures="0" skipped="0">
		<testcase name="child2" time="0.000247" classname="test"/>
	</testsuite>
	<testcase name="skipped suite" time="0.000176" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<testcase name="empty" time="0.000105" classname="test"/>
	<testcase name="never" time="0.034201" classname="test" failure="Promise resolution is still pending but the event loop has already resolved">
		<failure type="cancelledByParent" message="Promise resolution is still pending but the event loop has already resolved">
Error [ERR_TEST_FAILURE]: Promise resolution is still pending but the event loop has already resolved
    at process.emit (node:events:524:28) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'cancelledByParent',
  cause: 'Promise resolution is still pending but the event loop has already resolved'
}
		</failure>
	</testcase>
	<testcase name="/work/b.test.mjs" time="0.098464" classname="test"/>
	<testcase name="/work/c.test.mjs" time="0.087785" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 11 -->
	<!-- suites 4 -->
	<!-- pass 5 -->
	<!-- fail 3 -->
	<!-- cancelled 1 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 356.188209 -->
</testsuites>

<?xml version='1.0' encoding='utf-8'?>
<testsuites tests="2" failures="0" errors="0">
  <testsuite name="straight on moonyard/Navigate-v0, suite validation (modified), in mujoco" tests="2" failures="0" errors="0">
    <testcase name="success rate" classname="moonyard.validation">
      <system-out>Success, with its 95% interval: 100.0% (34-100)
Episodes scored: 2
  success: 2
Lost to errors, and not scored: 0
Path efficiency of the successes: 100%</system-out>
    </testcase>
    <testcase name="every episode ran" classname="moonyard.validation" />
  </testsuite>
</testsuites>

<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level [%thread] %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- It warns that a network with only the loopback has no hardware address. -->
  <logger name="io.netty.util.internal.MacAddressUtil" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>

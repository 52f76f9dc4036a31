<?xml version="1.0" encoding="UTF-8"?>
<entities xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/entity-definition-3.xsd">
    <entity entity-name="ServiceJob" package="moqui.service.job">
        <field name="jobName" type="text-short" is-pk="true"/>
        <field name="description" type="text-medium"/>
        <field name="serviceName" type="text-medium"/>
        <field name="transactionTimeout" type="number-integer"/>
        <field name="topic" type="text-medium"/>
        <field name="localOnly" type="text-indicator"/>
        <field name="cronExpression" type="text-short"/>
        <field name="fromDate" type="date-time"/>
        <field name="thruDate" type="date-time"/>
        <field name="repeatCount" type="number-integer"/>
        <field name="paused" type="text-indicator"/>
        <field name="expireLockTime" type="number-integer"/>
        <field name="minRetryTime" type="number-integer"/>
        <field name="priority" type="number-integer"/>
    </entity>
    <entity entity-name="ServiceJobParameter" package="moqui.service.job">
        <field name="jobName" type="text-short" is-pk="true"/>
        <field name="parameterName" type="text-short" is-pk="true"/>
        <field name="parameterValue" type="text-medium"/>
        <relationship type="one" related="moqui.service.job.ServiceJob">
            <key-map field-name="jobName"/>
        </relationship>
    </entity>
    <entity entity-name="ServiceJobUser" package="moqui.service.job">
        <field name="jobName" type="text-short" is-pk="true"/>
        <field name="userId" type="id" is-pk="true"/>
        <field name="receiveNotifications" type="text-indicator"/>
        <relationship type="one" related="moqui.service.job.ServiceJob">
            <key-map field-name="jobName"/>
        </relationship>
    </entity>
    <entity entity-name="ServiceJobRun" package="moqui.service.job">
        <field name="jobRunId" type="id" is-pk="true"/>
        <field name="jobName" type="text-short"/>
        <field name="userId" type="id"/>
        <field name="parameters" type="text-long"/>
        <field name="results" type="text-long"/>
        <field name="messages" type="text-long"/>
        <field name="hasError" type="text-indicator"/>
        <field name="errors" type="text-long"/>
        <field name="startTime" type="date-time"/>
        <field name="endTime" type="date-time"/>
        <relationship type="one" related="moqui.service.job.ServiceJob">
            <key-map field-name="jobName"/>
        </relationship>
    </entity>
</entities>

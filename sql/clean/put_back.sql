-- New files can make an outlier ordinary, so all are judged again after each merge.
insert into clean.{kind} from ingest.{kind}_aside;
delete from ingest.{kind}_aside;

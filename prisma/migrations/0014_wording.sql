-- What a producer says of an event for a person to read. The level is the one that was given, not the one that counts.
alter table events add title text, add message text, add level text, add link text;

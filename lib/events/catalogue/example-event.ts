export * from "@/lib/events/catalogue/catalogue";

export * from "@/lib/config/person";

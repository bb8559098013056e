export * from "@/lib/install/backup/archive";
